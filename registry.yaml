# Setups, presets and suites. docs/registry.md describes each key.

default_setup: phantom

baselines:
  baseline/prevalence: metadata+prevalence
  baseline/metadata: metadata+logreg

setups:
  phantom:
    description: Three findings on drawn frontal images.
    dataset: phantom
    labels: [cardiomegaly, effusion, opacity]
    uncertain: positive
    view: frontal
    split: &phantom-split {test: 0.25, val: 0.15}
    overrides: &phantom-overrides
      densenet121: &tiny {init: scratch, size: 64}
      densenet169: *tiny
      densenet201: *tiny
      inception-resnet-v2: *tiny
      inception-v3: {init: scratch, size: 80}
      resnet18: *tiny
      resnet50: *tiny
      resnet101: *tiny
      vgg16: *tiny
      vgg19: *tiny
      xception: *tiny
      finetune-resnet18: {<<: *tiny, epochs: 3}
      betavae-densenet121: &tiny-betavae {<<: *tiny, backbone.epochs: 3, epochs: 4, crop.size: 64}
      betavae-densenet169: *tiny-betavae
      betavae-densenet201: *tiny-betavae
      betavae-inception-resnet-v2: {<<: *tiny-betavae, size: 80, decoder_size: 64}
      betavae-xception: *tiny-betavae
      lung-unet: {size: 32, epochs: 4}
      vgg16-lungs: *tiny
      csdae: &tiny-autoencoder {size: 64, patch: 32, steps: 300, lr: 0.003}
      ae: *tiny-autoencoder
      vae: {size: 32, epochs: 15, batch_size: 16}
      feature-betavae: {decoder_size: 32, epochs: 8, batch_size: 16}

  phantom-triage:
    description: Normal or abnormal on drawn frontal images, with lung masks.
    dataset: {plugin: phantom, patients: 400, prevalence: 0.12}
    labels: [abnormal]
    view: frontal
    split: *phantom-split
    overrides: *phantom-overrides

  phantom-pairs:
    description: Drawn frontal–lateral pairs. Only the lateral view shows the retrocardiac finding.
    dataset: {plugin: phantom, patients: 400}
    labels: [effusion, retrocardiac]
    uncertain: positive
    view: pair
    split: *phantom-split
    overrides: *phantom-overrides

  nlm-tb:
    description: Tuberculosis on the Shenzhen and Montgomery sets, pooled.
    dataset: [shenzhen, montgomery]
    labels: [tuberculosis]
    split: {test: 0.3}
    full_size: 800

  shenzhen-to-montgomery:
    description: Tuberculosis, trained on the Shenzhen set and tested on the Montgomery set.
    dataset: shenzhen
    test_dataset: montgomery
    labels: [tuberculosis]
    split: {val: 0.15}
    full_size: 800

  kermany:
    description: Pneumonia in children, on the publisher's test set.
    dataset: kermany
    labels: [pneumonia]
    split: {official: {train: train, test: test}}
    full_size: 5856

  pneumoniamnist:
    description: Pneumonia in children at 28 px, on MedMNIST's splits.
    dataset: pneumoniamnist
    labels: [pneumonia]
    full_size: 5856

  nih-5:
    description: The five CheXpert-like labels of ChestX-ray14.
    dataset: nih
    labels: [Atelectasis, Cardiomegaly, Consolidation, Edema, Effusion]
    full_size: 112120

  nih-14:
    description: All labels of ChestX-ray14.
    dataset: nih
    labels: [Atelectasis, Cardiomegaly, Effusion, Infiltration, Mass, Nodule, Pneumonia, Pneumothorax,
             Consolidation, Edema, Emphysema, Fibrosis, Pleural_Thickening, Hernia]
    full_size: 112120

  chestmnist:
    description: All labels of ChestX-ray14 at 28 px, on MedMNIST's splits.
    dataset: chestmnist
    labels: [atelectasis, cardiomegaly, effusion, infiltration, mass, nodule, pneumonia, pneumothorax,
             consolidation, edema, emphysema, fibrosis, pleural, hernia]
    full_size: 112120

  chexpert-5:
    description: crespi2021's five labels on frontal images, tested on those of CheXpert's valid.csv.
    dataset: chexpert
    labels: &chexpert-5 [Cardiomegaly, Edema, Consolidation, Atelectasis, Pleural Effusion]
    uncertain: positive
    blank: negative
    view: frontal
    split: {official: {train: train, val: test}, val: 0.01, parts: {networks: 0.99, heads: 0.01}}
    full_size: 223648

  chexpert-5-test:
    description: The same five labels on frontal images, tested on CheXpert's 500-patient test set.
    dataset: chexpert
    labels: *chexpert-5
    uncertain: positive
    blank: negative
    view: frontal
    split: {official: {train: train, val: val, test: test}}
    full_size: 224316

  chexpert-pairs:
    description: mvmff2024's pneumonia task, on one frontal–lateral pair for each patient of CheXpert's train.csv.
    dataset: chexpert
    labels: [Pneumonia]
    uncertain: positive
    blank: drop
    view: pair
    one_per_patient: true
    split: {official: {train: train}}
    full_size: 223414

  mimic-5:
    description: The five CheXpert labels on MIMIC-CXR's frontal images and official splits.
    dataset: mimic
    labels: *chexpert-5
    uncertain: positive
    blank: negative
    view: frontal
    full_size: 377000  # of 377,110: a few studies have no labels

  triage:
    description: wang2018's normal or abnormal task on JSRT, OpenI, Shenzhen and Montgomery.
    dataset:
      - {plugin: jsrt, label_map: {abnormal: nodule}}
      - {plugin: openi, label_map: {abnormal: nodule_or_tb}}
      - {plugin: shenzhen, label_map: {abnormal: tuberculosis}}
      - {plugin: montgomery, label_map: {abnormal: tuberculosis}}
    labels: [abnormal]
    view: frontal
    split: {test: 0.3}
    full_size: 8513

  openi-pairs:
    description: Normal or abnormal on OpenI's frontal–lateral pairs.
    dataset: openi
    labels: [abnormal]
    view: pair
    full_size: 7466

encoders:
  densenet121: timm:model=densenet121.ra_in1k
  densenet169: timm:model=densenet169.tv_in1k
  densenet201: timm:model=densenet201.tv_in1k
  inception-resnet-v2: timm:model=inception_resnet_v2.tf_in1k
  inception-v3: timm:model=inception_v3.tv_in1k
  resnet18: timm:model=resnet18.a1_in1k
  resnet50: timm:model=resnet50.a1_in1k
  resnet101: timm:model=resnet101.a1h_in1k
  vgg16: timm:model=vgg16.tv_in1k,pool=mean
  vgg19: timm:model=vgg19.tv_in1k,pool=mean
  xception: timm:model=legacy_xception.tf_in1k
  finetune-resnet18: finetune:model=resnet18.a1_in1k,lr=0.001

  # crespi2021
  betavae-densenet121:
    plugin: betavae
    backbone: &supervised
      {plugin: finetune, model: densenet121.ra_in1k, crop: template, normalize: false,
       labels: all, hierarchy: true, uncertain: smooth}
  betavae-densenet169: {plugin: betavae, backbone: {<<: *supervised, model: densenet169.tv_in1k}}
  betavae-densenet201: {plugin: betavae, backbone: {<<: *supervised, model: densenet201.tv_in1k}}
  betavae-inception-resnet-v2: {plugin: betavae, backbone: {<<: *supervised, model: inception_resnet_v2.tf_in1k}}
  betavae-xception: {plugin: betavae, backbone: {<<: *supervised, model: legacy_xception.tf_in1k}}

  # wang2018
  vgg16-lungs: vgg16:size=512,equalize=true,crop=lung-unet
  csdae: autoencoder:crop=lung-unet
  ae: autoencoder:crop=lung-unet,noise=0,l1=0

  # mvmff2024
  feature-betavae:
    {plugin: betavae, backbone: densenet121, latent: 32, beta: 0.001, loss: l2, epochs: 50, batch_size: 256,
     lr: 0.0005, halve_on_plateau: false}
  mvmff: concat:first=feature-betavae,second=vae

heads:
  # wang2018 tunes these two, where crespi2021 fixes their settings.
  knn-tuned: knn:k=tune,metric=euclidean,standardize=true
  rf-tuned: rf:trees=300,depth=tune,criterion=gini,min_leaf=1

budgets:
  cpu:
    betavae-densenet121: &light-betavae {size: 128, backbone.epochs: 3, decoder_size: 64, epochs: 6}
    betavae-densenet169: *light-betavae
    betavae-densenet201: *light-betavae
    betavae-inception-resnet-v2: *light-betavae
    betavae-xception: *light-betavae
    vgg16-lungs: {size: 224}
    csdae: &light-autoencoder {size: 256, patch: 32, steps: 1500, lr: 0.001}
    ae: *light-autoencoder
    vae: {size: 32, epochs: 8, batch_size: 32}
    feature-betavae: {size: 128, decoder_size: 32, epochs: 5, batch_size: 32}
